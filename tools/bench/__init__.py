"""The benchmark: Argand beside PyTorch, and beside the speed of memory."""
