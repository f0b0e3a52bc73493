# What the rules that train need. All of it follows from the learner's plan.
LEARNER = plan_learner(SETTINGS)
HEAD_SETTINGS = ("frozen", "decisions")
FEATURES = f"{WORK}/features.npy"
INPUTS = f"{WORK}/{LEARNER.inputs}.npy"
TRAINING_ENV = f"../envs/{LEARNER.training_environment}.yaml"
SCORING_ENV = f"../envs/{LEARNER.scoring_environment}.yaml"
TRAINING_NEEDS = needs(LEARNER.memory_mb, LEARNER.minutes, LEARNER.input_expands)
TRAINING_NEEDS |= {"gpu": LEARNER.gpus} if LEARNER.gpus else {}
# Long trainings wait until the user has been told how long they will take.
ESTIMATE = [] if LEARNER.is_exact else ancient(f"{WORK}/time_estimate.txt")


def weights_of(backbone):
    return f"{WORK}/weights/{backbone}.json" if LEARNER.is_pretrained else []


WEIGHTS = weights_of(LEARNER.backbone)
FROZEN_WEIGHTS = f"{WORK}/weights/{SETTINGS.frozen.backbone}.json"


def batches(items):
    """Exact fits share one job, and any other has a job of its own."""
    return ["all"] if LEARNER.is_exact else [str(item) for item in items]


FIRST_RUN = batches([0])[0]


def unlabelled_for_full(wildcards):
    """The model to use also learns from unlabelled images. The paper's stages see only their own."""
    return f"{WORK}/{wildcards.split}/unlabelled.csv" if wildcards.stage == "full" else []
