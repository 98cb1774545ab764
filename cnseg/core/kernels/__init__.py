"""What the kernels of several topics call."""
