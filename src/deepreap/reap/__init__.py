"""The three steps of Deep-ReAP, written once against a learner."""
