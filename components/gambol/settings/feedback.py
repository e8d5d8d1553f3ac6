from pydantic import NonNegativeFloat

from gambol.settings.schedule import Schedule, Share


class FeedbackSettings(Schedule):
    feedback_share: Share
    reject_weight: NonNegativeFloat
