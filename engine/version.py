"""The program's version. The build reads it here."""

VERSION = "2.0.0"
