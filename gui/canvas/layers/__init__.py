"""One file for each layer of the picture. Each draws a `Frame`."""
