"""Stage 1: a world becomes flat arrays and structs. Only what has changed since the last picture is made again."""
