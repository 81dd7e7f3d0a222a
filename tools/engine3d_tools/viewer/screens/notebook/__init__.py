"""The viewer in Jupyter. The page asks for one frame at a time, with the input since the last, so nothing queues."""
