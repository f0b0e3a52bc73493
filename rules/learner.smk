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


def record_of(backbone):
    """A name that is not built in may be a path, and so is no part of a file's name."""
    return f"{WORK}/weights/{backbone if backbone in BACKBONES else 'own'}.json"


def weights_of(backbone):
    return record_of(backbone) if LEARNER.is_pretrained else []


WEIGHTS, FROZEN_WEIGHTS = weights_of(LEARNER.backbone), record_of(SETTINGS.frozen.backbone)
OWN_BACKBONE = own_folder(SETTINGS.frozen.backbone)
BACKBONE_ENV = f"../envs/{'cuda' if LEARNER.backbone_gpus else 'backbone'}.yaml"
BACKBONE_GPUS = {"gpu": LEARNER.backbone_gpus} if LEARNER.backbone_gpus else {}
# A large backbone pass is split into jobs, so that a cluster can spread it.
PARTS = backbone_parts(IMAGE_COUNT)


def batches(items):
    """Exact fits share one job, and any other has a job of its own."""
    return ["all"] if LEARNER.is_exact else [str(item) for item in items]


FIRST_RUN = batches([0])[0]


# What the rules need that train or use the kind of model that is saved.
KEEPING_ENV = f"../envs/{LEARNER.keeping_environment}.yaml"
KEEPING_NEEDS = TRAINING_NEEDS | needs(LEARNER.keeping_memory_mb, 3 * LEARNER.minutes, 400)
KEEPING_NEEDS |= BACKBONE_GPUS
KEPT_SETTINGS = (*LEARNER.kept_settings, "preparation", "cache_dir", "seed")
FINE_PASS = [f"{WORK}/fine_pass/{part}.txt" for part in PARTS]
KEPT_INPUTS = FINE_PASS if LEARNER.keeps_better_model else INPUTS
# Each such stage, and the stage whose training images it takes.
KEPT_STAGES = {"full": "full"} | ({"refined_best": "refined"} if LEARNER.keeps_better_model else {})
