"""From text to typed syntax trees."""
