# TAAT's five designs of the prompt that writes scene texts.
scene_texts.prompt: [causal, no_verbs, no_cause, no_count, no_example]
