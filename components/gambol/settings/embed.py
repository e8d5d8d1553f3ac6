from gambol.settings.section import Section


class EmbedSettings(Section):
    model: str
    revision: str
    token_states: bool
