"""The teacher's web page, served on this computer alone."""
