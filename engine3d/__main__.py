"""`python -m engine3d` is the `engine3d` command."""

from engine3d_tools.cli import main

if __name__ == "__main__":
    main()
