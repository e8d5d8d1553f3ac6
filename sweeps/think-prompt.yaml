# TAAT's section 11.8: the whole prompt, and then without one part at a time.
think.prompt:
  - [introduction, relationship, example, requirements, format]
  - [introduction, relationship, requirements, format]
  - [introduction, relationship, example, requirements]
  - [introduction, relationship, example, format]
  - [introduction, example, requirements, format]
