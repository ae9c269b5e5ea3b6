"""Reading and writing video. The only package that uses PyAV."""
