"""The grid on screen: its picture, its camera and its tools."""
