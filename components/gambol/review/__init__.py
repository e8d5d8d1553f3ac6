"""Rating sheets: dealing them to raters, reading them back, and what the ratings say."""
