"""The timing model: it puts a trace on a time axis, and says where the time goes. It changes no value."""
