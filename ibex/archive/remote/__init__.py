"""Reading over HTTP and S3, at a pace that each server allows."""
