IMAGE_FILE = ROOT / f"containers/{'gpu' if SETTINGS.gpu else 'cpu'}.sif"
USES_CONTAINERS = DeploymentMethod.APPTAINER in workflow.deployment_settings.deployment_method
CONTAINER = str(SETTINGS.container or IMAGE_FILE)
# Snakemake refuses a space in this path, even when no container is used.
if " " in CONTAINER:
    CONTAINER = os.path.relpath(CONTAINER) if USES_CONTAINERS else IMAGE_FILE.name


container: CONTAINER


def tell_apptainer(name, value):
    for tool in ("APPTAINER", "SINGULARITY"):
        os.environ[f"{tool}{name}"] = str(value)


def kaggle_credentials():
    """Where Kaggle's client would look on this machine, under the variables that tell it so."""
    classic = Path("~/.kaggle").expanduser()
    by_xdg = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "kaggle").expanduser()
    places = {
        "KAGGLE_CONFIG_DIR": [classic, by_xdg],
        "KAGGLE_API_TOKEN": [classic / "access_token", classic / "access_token.txt"],
    }
    found = {}
    for name, usual in places.items():
        given = os.environ.get(name)
        # A token may be the secret itself, which the container inherits, and not a file.
        if existing := [path for path in ([given] if given else usual) if os.path.exists(path)]:
            found[name] = os.path.abspath(existing[0])
    return found


def prepare_containers():
    """Bind all that jobs read or write. Snakemake binds only the working folder, as the home."""
    os.makedirs(OUT, exist_ok=True)
    for folder in (SETTINGS.cache_dir, LABELLING):
        make_private(Path(folder))
    # Without a folder that exists, Kaggle's client would try to make one, where it may not.
    kaggle = {"KAGGLE_CONFIG_DIR": SETTINGS.cache_dir} | kaggle_credentials()
    sheets = [each.sheet for each in SETTINGS.named_sheets()]
    given = [SETTINGS.images, *sheets, SETTINGS.table, SETTINGS.weights_dir, OWN_BACKBONE]
    paths = [ROOT, SETTINGS.cache_dir, OUT, LABELLING, *kaggle.values(), *filter(None, given)]
    binds = [os.path.abspath(path) for path in paths if os.path.exists(path)]
    binds += filter(None, os.environ.get("APPTAINER_BIND", "").split(","))
    tell_apptainer("_BIND", ",".join(dict.fromkeys(binds)))
    for name, path in kaggle.items():
        tell_apptainer(f"ENV_{name}", path)
    if SETTINGS.gpu:
        tell_apptainer("_NV", "true")


if USES_CONTAINERS:
    prepare_containers()
