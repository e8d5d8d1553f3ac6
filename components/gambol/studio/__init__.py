"""The studio: a local page on which motion is made, compared, rated and downloaded."""
