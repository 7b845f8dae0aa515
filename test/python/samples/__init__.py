"""Runs PyTorch's own operator samples, from the installed package, through Argand.

`trials` compares samples with eager, in processes that `workers` keeps. `kinds` groups the ops.
"""
