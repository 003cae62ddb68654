"""What the local models share: device, encoder, adapters and the training loop."""
