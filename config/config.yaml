# Every setting, with its default. Change some with `--config` or `--configfile`.
# Written by `make config` from src/deepreap/settings.

# ---- Your photographs. Name data for one study, and only that study runs. ----
images: null # A folder or a zip. null: the VietAI competition on Kaggle.
# A sheet; a list of sheets or of {sheet, folder, part}; `folders`; or `none`. null: the images' own sheet.
labels: null
worksheet: null # Needed when a workbook holds several tables.
image_column: null # One column, or two for left and right. null: found from the file names.
label_columns: null # Findings: columns, rules such as "DR_ICDR >= 2", or {name: rule}.
grade_columns: null # Ordered grades: columns, or {column: {order, ungradable, unknown, refer_from}}.
class_column: null # One class for each image. If none of these three is set, the targets are looked for.
# true, or some columns: an empty cell means absent. false: unknown. null: that, or ask.
blank_means_absent: null
ungradable_codes: null # Values, such as [5], that mean ungradable.
unknown_codes: null # Values, such as [-1], that mean unknown.
patient_labels: null # Targets that are known only by patient. null: found in sheets that name both eyes.
group_column: null # Patients. null: a column with a name such as patient_id, if there is one.
# Patients from file names: the first group of this regular expression. The default fits 17_left.jpg.
patient_pattern: '(?i)^([^/]*\d[^/]*?)[ _-](?:left|right|l|r|os|od)(?![a-z])[^/]*$'
eye_column: null # Left or right. null: found, or read from file names.
grader_column: null # Who graded the row. The majority stands.
# A column for each grader: {target: [columns]}, or {target: {grader: column}}. null: found from names such as DR_grader1.
grader_columns: null
quality_column: null # 1 for a photograph that is good enough. Results are also given by it.
site_column: null # Clinics. Each is also held out in turn.
split_column: null # Your own split, as train and test.
subgroup_columns: null # Results are also given by these columns, such as sex or age.
ignore_columns: null # Columns that are never used, whatever they look like.
skip_problems: false # Leave out missing, unreadable and conflicting images instead of stopping.

# ---- Your table ----
table: null # An ARFF, CSV, TSV or xlsx table. null: the Debrecen table from UCI.
target_column: null # A name, or a position from 1 if there is no header. null: see docs/table-study.md.
positive_class: null # null: 1, yes or true; otherwise the rarer class.
table_header: null # Whether the first row names the columns. null: found from the cells.

# ---- The run ----
seed: 0 # Moves every split and draw.
runs: 20 # How often steps 2 and 3 are repeated, with new draws.
outdir: results
cache_dir: ~/.cache/deepreap
weights_dir: null # Pretrained weights as DIR/BACKBONE/model.safetensors. null: Hugging Face.
gpu: false # Run the backbone and train on a GPU, in the CUDA environment.
container: null # The image for `--sdm apptainer`. null: containers/cpu.sif, or gpu.sif with `gpu`.

# ---- The image study ----
splits: null # [grouped], [random] or both. null: both for VietAI, grouped for other data.
test_fraction: 0.2
cross_validation_folds: 0 # Above 0, also cross-validate over all labelled images.
preparation:
  size: 224 # The side of the square, in pixels. A transformer rounds it down to whole patches.
  crop: true # Crop to the retina, where one is found.
  light_ground: true # Also crop one on a white or grey ground, and make that black.
learner: frozen # Or finetune.
frozen:
  backbone: dinov2_small # One of dinov2_small, dinov2_base, inception_v3, or your own: see docs/backbones.md.
  mirror: true # Average over each image and its mirror image. false if a label tells left from right.
  sixteen_bits: true # Run the backbone in 16 bits where the processor is built for that. It is faster.
  gamma: 0.5 # How fast the likeness of two images falls with their distance.
  penalty: 0.2 # A larger one gives a smoother fit.
patch_head: # What the frozen learner adds for the model that is saved.
  size: 448 # The side of the fine picture, in pixels. null: no fine pass, and no patch head.
  units: 32 # How many kinds of patch each fold's head can learn to look for.
  steps: 400 # How many batches each is trained on, if that is 10 to 40 epochs.
finetune:
  backbone: inception_v3 # One of inception_v3, resnet50, resnet50_v2.
  pretrained: true
  dense_units: 512
  epochs: 8
  batch_size: 20
  learning_rate: 0.0002
  cosine_decay: true # Without it, the epoch of best validation F2 is kept, not the last.
  batch_norm_momentum: 0.9
  zoom: 0.1
  shift: 0.1
  validation_fraction: 0.1
comparison: # Of networks for the finetune learner: each at each learning rate.
  backbones: []
  learning_rates: []
decisions:
  calibrate: true # The frozen learner always does.
  # Of the saved model. balanced: each finding's sensitivity and specificity weigh the same. f2: one threshold with the best F2, as the paper's stages have.
  operating_point: balanced
  threshold: null # If set, this one threshold is used instead.
  sensitivity: null # If set, each label's threshold aims at this instead.
sweep: # Step 1.
  fractions: [0.2, 0.3, 0.4, 0.5, 0.6]
  validated_folds: null # Of five. null: all for frozen, one for finetune.
  tolerance: 0.01 # How much F2 a smaller training set may lose.
  initial_fraction: 0.5 # Or auto: the smallest that is within the tolerance.
  repeats_last: true # Within a label combination, draw new eyes before repeats.
spreading: # Step 2.
  gamma: [2, 5, 10, 20, 40] # Several: chosen by cross-validation. One number: fixed.
  alpha: 0.2 # How much an image listens to its neighbours.
  dropped: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
  false_share: 0.01 # Of the training part.
  unflattered: true # Drop whole eyes, and only labels that the representation was not trained on.
  least_cases: 5 # A rarer category is not ranked.
additions: # Step 3. The counts are for 2,748 training images, and scale with yours.
  quotas: [50, 25, 25] # For the most under-fit first.
  spread: 20 # Unlabelled images, with the labels that spreading gave them.
  categories: null # null: the under-fit ones that step 2 names.
selection:
  sizes: [350, 550, 700, 1000] # The stages selected_N. Those above half the training part are left out.
labelling:
  folder: null # The gradings, ledgers and batches. null: `labelling`, beside `outdir`.
  listed: 1000 # The length of label_next.csv.
  batch_size: 100
  graded_twice: 0.1 # The share of images that the grading page also shows to a second grader.
heat_maps: 6 # How many test images each of Figures 4 and 5 shows.
report:
  least_cases: 10 # A label with fewer positive test images is too rare to judge.
  interval_width: 0.2 # The width of a sensitivity's interval to plan labels for.
  names: {} # Readable names of labels and subgroups, such as {D: Diabetic retinopathy}.
demo_eyes: 240 # For `images: builtin:demo`.

# ---- The table study ----
table_study:
  folds: 10
  stop_after: 200 # The epoch after which early stopping watches the training loss.
  pruning: [15, 165] # Degrees.
  pruned_units: 500
  epoch_counts: [5, 50, 200, 1000]
  search:
    first_population: 200
    population: 10
    parents: 3
    generations: 10
    mutation: 0.2
    inner_folds: 5
    fitness: log_likelihood # Or accuracy.
    survival: 0.4 # The share of new candidates that goes on after each inner fold.
    averaged: 8 # How many of the best are trained and averaged.
    most_rows: 5000 # Fitness is measured on at most this many rows.
    genes: # Each is a list to choose from, or a range.
      hidden_units: {low: 16, high: 192, log: true}
      epochs: {low: 20, high: 300, log: true}
      batches: {low: 1, high: 14, log: false}
      learning_rate: {low: 0.001, high: 0.1, log: true}
      optimiser: [sgd, adam, rprop, adamax]
      scaling: [range, standard, whiten, log_whiten]
      weight_decay: {low: 0.0001, high: 0.1, log: true}
