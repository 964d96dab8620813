"""The neural published systems. `settings` and `methods` load without PyTorch; the rest need it."""
