"""The generators and the blocks that they share."""
