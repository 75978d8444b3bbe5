"""What the parts of the window share: the document, the run and the view."""
