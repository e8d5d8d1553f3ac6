"""TAAT: motion codes, and the token model that acts a text."""
