"""What all Lightning jobs share."""
