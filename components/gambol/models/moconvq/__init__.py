"""MoConVQ: motion codes that drive a simulated body."""
