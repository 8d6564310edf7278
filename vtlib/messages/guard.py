"""What is said of a learner's code that raises, exits or does not end."""

from vtlib.messages.message import Words


class Misbehaved(Words):
    YOUR_ANSWER = "Your answer"
    RAISED = "{who} raised {what}\n{place}"
    EXITED = "{who} tried to exit Python. Use `return` instead.\n{place}"
    TOO_SLOW = "{who} did not finish in time, and was stopped. Does a loop never end?\n{place}"
    PLACE = "at line {line}, in {function}"
    QUOTED_PLACE = "at line {line}, in {function}: {code}"
    NO_INPUT = "an answer takes its input from its arguments, not from input()"
