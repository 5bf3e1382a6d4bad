"""Changes of level in a series whose noise has spikes and memory. `segmentation` puts the parts together."""
