"""What plugs into the window. None imports another."""
