"""The municipality and station files that a desk has loaded."""
