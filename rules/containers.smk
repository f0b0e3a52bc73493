IMAGE_FILE = ROOT / f"containers/{'gpu' if LEARNER.gpus else 'cpu'}.sif"
USES_CONTAINERS = DeploymentMethod.APPTAINER in workflow.deployment_settings.deployment_method
CONTAINER = str(SETTINGS.container or IMAGE_FILE)
# Snakemake refuses a space in this path, even when no container is used.
if " " in CONTAINER:
    CONTAINER = os.path.relpath(CONTAINER) if USES_CONTAINERS else IMAGE_FILE.name


container: CONTAINER


def tell_apptainer(name, value):
    for tool in ("APPTAINER", "SINGULARITY"):
        os.environ[f"{tool}{name}"] = str(value)


def prepare_containers():
    """Bind all that jobs read or write. Snakemake binds only the working folder, as the home."""
    kaggle = Path(os.environ.get("KAGGLE_CONFIG_DIR", "~/.kaggle")).expanduser()
    token = os.environ.get("KAGGLE_API_TOKEN", str(kaggle / "access_token"))
    for folder in (SETTINGS.cache_dir, OUT, LABELLING):
        os.makedirs(folder, exist_ok=True)
    given = [SETTINGS.images, SETTINGS.labels, SETTINGS.table, SETTINGS.weights_dir]
    paths = [ROOT, SETTINGS.cache_dir, OUT, LABELLING, kaggle, token, *filter(None, given)]
    binds = [os.path.abspath(path) for path in paths if os.path.exists(path)]
    binds += filter(None, os.environ.get("APPTAINER_BIND", "").split(","))
    tell_apptainer("_BIND", ",".join(dict.fromkeys(binds)))
    tell_apptainer("ENV_KAGGLE_CONFIG_DIR", kaggle)
    if os.path.exists(token):
        tell_apptainer("ENV_KAGGLE_API_TOKEN", token)
    if LEARNER.gpus:
        tell_apptainer("_NV", "true")


if USES_CONTAINERS:
    prepare_containers()
