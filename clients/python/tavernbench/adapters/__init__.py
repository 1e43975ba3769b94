"""A run's tools and messages in the forms that agent frameworks take. Each module imports only its own framework."""
