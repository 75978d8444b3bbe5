"""The controls around the grid."""
