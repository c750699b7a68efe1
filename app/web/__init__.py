"""The local web page. The server only passes requests to worker processes."""
