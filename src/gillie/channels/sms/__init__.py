"""A phone number of Gillie's own, at Twilio or a service with the same API."""
