"""The parser's limits, as settings."""

from anp_parser.job import Limits
from anp_runtime.settings import Environment


class ParserSettings(Environment, Limits):
    model_config = Environment.model_config
