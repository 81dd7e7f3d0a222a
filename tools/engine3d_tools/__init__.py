"""The command line, the viewers and batch jobs."""
