"""The one definition of each operation, and what every door needs to offer and run them."""
