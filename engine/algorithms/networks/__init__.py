"""Network and policy methods. `network` is the network, `critic` and `actor` the updates; the rest are methods."""
