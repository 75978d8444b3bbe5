"""The "Check an answer" dialog."""
