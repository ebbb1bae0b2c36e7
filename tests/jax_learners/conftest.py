"""These tests run on two CPU devices."""

import jax

jax.config.update("jax_num_cpu_devices", 2)
