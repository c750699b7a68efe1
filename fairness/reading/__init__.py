"""Other people's files, and our own as others will see them."""
