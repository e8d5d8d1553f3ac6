# TAAT's table 8.
think.batch_size: [4, 8, 16]
