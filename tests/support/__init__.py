"""What the tests and benchmarks stand on: real servers, a mail client and a fault proxy."""
