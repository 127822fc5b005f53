"""A scene: its state, controls and pictures."""
