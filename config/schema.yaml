# Written by `make config` from src/deepreap/settings.
$defs:
  Additions:
    additionalProperties: false
    properties:
      quotas:
        default:
        - 50
        - 25
        - 25
        description: For the most under-fit first.
        items:
          minimum: 0
          type: integer
        minItems: 1
        title: Quotas
        type: array
      spread:
        default: 20
        description: Unlabelled images, with the labels that spreading gave them.
        minimum: 0
        title: Spread
        type: integer
      categories:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: 'null: the under-fit ones that step 2 names.'
        title: Categories
    title: Additions
    type: object
  Comparison:
    additionalProperties: false
    properties:
      backbones:
        default: []
        items:
          enum:
          - inception_v3
          - resnet50
          - resnet50_v2
          type: string
        title: Backbones
        type: array
      learning_rates:
        default: []
        items:
          exclusiveMinimum: 0
          type: number
        title: Learning Rates
        type: array
    title: Comparison
    type: object
  DecisionSettings:
    additionalProperties: false
    properties:
      calibrate:
        default: true
        description: The frozen learner always does.
        title: Calibrate
        type: boolean
      operating_point:
        default: balanced
        description: 'Of the saved model. balanced: each finding''s sensitivity and
          specificity weigh the same. f2: one threshold with the best F2, as the paper''s
          stages have.'
        enum:
        - balanced
        - f2
        title: Operating Point
        type: string
      threshold:
        anyOf:
        - exclusiveMaximum: 1
          exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: If set, this one threshold is used instead.
        title: Threshold
      sensitivity:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 1
          type: number
        - type: 'null'
        default: null
        description: If set, each label's threshold aims at this instead.
        title: Sensitivity
    title: DecisionSettings
    type: object
  Finetune:
    additionalProperties: false
    properties:
      backbone:
        default: inception_v3
        description: One of inception_v3, resnet50, resnet50_v2.
        enum:
        - inception_v3
        - resnet50
        - resnet50_v2
        title: Backbone
        type: string
      pretrained:
        default: true
        title: Pretrained
        type: boolean
      dense_units:
        default: 512
        minimum: 1
        title: Dense Units
        type: integer
      epochs:
        default: 8
        minimum: 1
        title: Epochs
        type: integer
      batch_size:
        default: 20
        minimum: 2
        title: Batch Size
        type: integer
      learning_rate:
        default: 0.0002
        exclusiveMinimum: 0
        title: Learning Rate
        type: number
      cosine_decay:
        default: true
        description: Without it, the epoch of best validation F2 is kept, not the
          last.
        title: Cosine Decay
        type: boolean
      batch_norm_momentum:
        default: 0.9
        exclusiveMaximum: 1
        exclusiveMinimum: 0
        title: Batch Norm Momentum
        type: number
      zoom:
        default: 0.1
        maximum: 0.5
        minimum: 0
        title: Zoom
        type: number
      shift:
        default: 0.1
        maximum: 0.5
        minimum: 0
        title: Shift
        type: number
      validation_fraction:
        default: 0.1
        exclusiveMaximum: 1
        exclusiveMinimum: 0
        title: Validation Fraction
        type: number
    title: Finetune
    type: object
  Frozen:
    additionalProperties: false
    properties:
      backbone:
        default: dinov2_small
        description: 'One of dinov2_small, dinov2_base, inception_v3, or your own:
          see docs/backbones.md.'
        minLength: 1
        title: Backbone
        type: string
      mirror:
        default: true
        description: Average over each image and its mirror image. false if a label
          tells left from right.
        title: Mirror
        type: boolean
      sixteen_bits:
        default: true
        description: Run the backbone in 16 bits where the processor is built for
          that. It is faster.
        title: Sixteen Bits
        type: boolean
      gamma:
        default: 0.5
        description: How fast the likeness of two images falls with their distance.
        exclusiveMinimum: 0
        title: Gamma
        type: number
      penalty:
        default: 0.2
        description: A larger one gives a smoother fit.
        minimum: 0.001
        title: Penalty
        type: number
    title: Frozen
    type: object
  Genes:
    additionalProperties: false
    properties:
      hidden_units:
        anyOf:
        - $ref: '#/$defs/WholeRange'
        - items:
            minimum: 1
            type: integer
          minItems: 1
          type: array
        default:
          low: 16
          high: 192
          log: true
        title: Hidden Units
      epochs:
        anyOf:
        - $ref: '#/$defs/WholeRange'
        - items:
            minimum: 1
            type: integer
          minItems: 1
          type: array
        default:
          low: 20
          high: 300
          log: true
        title: Epochs
      batches:
        anyOf:
        - $ref: '#/$defs/WholeRange'
        - items:
            minimum: 1
            type: integer
          minItems: 1
          type: array
        default:
          low: 1
          high: 14
          log: false
        title: Batches
      learning_rate:
        anyOf:
        - $ref: '#/$defs/RealRange'
        - items:
            minimum: 0
            type: number
          minItems: 1
          type: array
        default:
          low: 0.001
          high: 0.1
          log: true
        title: Learning Rate
      optimiser:
        default:
        - sgd
        - adam
        - rprop
        - adamax
        items:
          enum:
          - sgd
          - adam
          - rprop
          - adamax
          type: string
        minItems: 1
        title: Optimiser
        type: array
      scaling:
        default:
        - range
        - standard
        - whiten
        - log_whiten
        items:
          enum:
          - range
          - standard
          - whiten
          - log_whiten
          type: string
        minItems: 1
        title: Scaling
        type: array
      weight_decay:
        anyOf:
        - $ref: '#/$defs/RealRange'
        - items:
            minimum: 0
            type: number
          minItems: 1
          type: array
        default:
          low: 0.0001
          high: 0.1
          log: true
        title: Weight Decay
    title: Genes
    type: object
  Labelling:
    additionalProperties: false
    properties:
      folder:
        anyOf:
        - minLength: 1
          type: string
        - type: 'null'
        default: null
        description: 'The gradings, ledgers and batches. null: `labelling`, beside
          `outdir`.'
        title: Folder
      listed:
        default: 1000
        description: The length of label_next.csv.
        minimum: 1
        title: Listed
        type: integer
      batch_size:
        default: 100
        minimum: 1
        title: Batch Size
        type: integer
      graded_twice:
        default: 0.1
        description: The share of images that the grading page also shows to a second
          grader.
        maximum: 1
        minimum: 0
        title: Graded Twice
        type: number
    title: Labelling
    type: object
  PatchHeadSettings:
    additionalProperties: false
    properties:
      size:
        anyOf:
        - maximum: 1036
          minimum: 84
          type: integer
        - type: 'null'
        default: 448
        description: 'The side of the fine picture, in pixels. null: no fine pass,
          and no patch head.'
        title: Size
      units:
        default: 32
        description: How many kinds of patch each fold's head can learn to look for.
        minimum: 1
        title: Units
        type: integer
      steps:
        default: 400
        description: How many batches each is trained on, if that is 10 to 40 epochs.
        minimum: 1
        title: Steps
        type: integer
    title: PatchHeadSettings
    type: object
  Preparation:
    additionalProperties: false
    properties:
      size:
        default: 224
        description: The side of the square, in pixels. A transformer rounds it down
          to whole patches.
        maximum: 1036
        minimum: 84
        title: Size
        type: integer
      crop:
        default: true
        description: Crop to the retina, where one is found.
        title: Crop
        type: boolean
      light_ground:
        default: true
        description: Also crop one on a white or grey ground, and make that black.
        title: Light Ground
        type: boolean
    title: Preparation
    type: object
  RealRange:
    additionalProperties: false
    properties:
      low:
        exclusiveMinimum: 0
        title: Low
        type: number
      high:
        exclusiveMinimum: 0
        title: High
        type: number
      log:
        title: Log
        type: boolean
    required:
    - low
    - high
    - log
    title: RealRange
    type: object
  Report:
    additionalProperties: false
    properties:
      least_cases:
        default: 10
        description: A label with fewer positive test images is too rare to judge.
        minimum: 1
        title: Least Cases
        type: integer
      interval_width:
        default: 0.2
        description: The width of a sensitivity's interval to plan labels for.
        exclusiveMaximum: 1
        exclusiveMinimum: 0
        title: Interval Width
        type: number
      names:
        additionalProperties:
          type: string
        default: {}
        description: 'Readable names of labels and subgroups, such as {D: Diabetic
          retinopathy}.'
        title: Names
        type: object
    title: Report
    type: object
  Scale:
    additionalProperties: false
    properties:
      order:
        anyOf:
        - items:
            type: string
          minItems: 2
          type: array
        - type: 'null'
        default: null
        description: From the mildest up.
        title: Order
      ungradable:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: Its codes for an image that can't be graded.
        title: Ungradable
      unknown:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: Its codes for not known, or uncertain.
        title: Unknown
      refer_from:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'The mildest grade to refer. null: 2 on a scale of 0 to 4.'
        title: Refer From
    title: Scale
    type: object
  Search:
    additionalProperties: false
    properties:
      first_population:
        default: 200
        minimum: 1
        title: First Population
        type: integer
      population:
        default: 10
        minimum: 1
        title: Population
        type: integer
      parents:
        default: 3
        minimum: 1
        title: Parents
        type: integer
      generations:
        default: 10
        minimum: 1
        title: Generations
        type: integer
      mutation:
        default: 0.2
        maximum: 1
        minimum: 0
        title: Mutation
        type: number
      inner_folds:
        default: 5
        minimum: 2
        title: Inner Folds
        type: integer
      fitness:
        default: log_likelihood
        description: Or accuracy.
        enum:
        - accuracy
        - log_likelihood
        title: Fitness
        type: string
      survival:
        default: 0.4
        description: The share of new candidates that goes on after each inner fold.
        maximum: 1
        minimum: 0
        title: Survival
        type: number
      averaged:
        default: 8
        description: How many of the best are trained and averaged.
        minimum: 1
        title: Averaged
        type: integer
      most_rows:
        default: 5000
        description: Fitness is measured on at most this many rows.
        minimum: 100
        title: Most Rows
        type: integer
      genes:
        $ref: '#/$defs/Genes'
        default:
          hidden_units:
            high: 192
            log: true
            low: 16
          epochs:
            high: 300
            log: true
            low: 20
          batches:
            high: 14
            log: false
            low: 1
          learning_rate:
            high: 0.1
            log: true
            low: 0.001
          optimiser:
          - sgd
          - adam
          - rprop
          - adamax
          scaling:
          - range
          - standard
          - whiten
          - log_whiten
          weight_decay:
            high: 0.1
            log: true
            low: 0.0001
        description: Each is a list to choose from, or a range.
    title: Search
    type: object
  Selection:
    additionalProperties: false
    properties:
      sizes:
        default:
        - 350
        - 550
        - 700
        - 1000
        description: The stages selected_N. Those above half the training part are
          left out.
        items:
          minimum: 10
          type: integer
        title: Sizes
        type: array
    title: Selection
    type: object
  Sheet:
    additionalProperties: false
    properties:
      sheet:
        minLength: 1
        title: Sheet
        type: string
      folder:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Where its images lie, within `images`.
        title: Folder
      part:
        anyOf:
        - enum:
          - train
          - val
          - test
          type: string
        - type: 'null'
        default: null
        title: Part
      worksheet:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        title: Worksheet
    required:
    - sheet
    title: Sheet
    type: object
  Spreading:
    additionalProperties: false
    properties:
      gamma:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - items:
            exclusiveMinimum: 0
            type: number
          minItems: 1
          type: array
        default:
        - 2
        - 5
        - 10
        - 20
        - 40
        description: 'Several: chosen by cross-validation. One number: fixed.'
        title: Gamma
      alpha:
        default: 0.2
        description: How much an image listens to its neighbours.
        exclusiveMaximum: 1
        exclusiveMinimum: 0
        title: Alpha
        type: number
      dropped:
        default:
        - 0.1
        - 0.2
        - 0.3
        - 0.4
        - 0.5
        - 0.6
        - 0.7
        - 0.8
        items:
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          type: number
        minItems: 1
        title: Dropped
        type: array
      false_share:
        default: 0.01
        description: Of the training part.
        maximum: 1
        minimum: 0
        title: False Share
        type: number
      unflattered:
        default: true
        description: Drop whole eyes, and only labels that the representation was
          not trained on.
        title: Unflattered
        type: boolean
      least_cases:
        default: 5
        description: A rarer category is not ranked.
        minimum: 1
        title: Least Cases
        type: integer
    title: Spreading
    type: object
  Sweep:
    additionalProperties: false
    properties:
      fractions:
        default:
        - 0.2
        - 0.3
        - 0.4
        - 0.5
        - 0.6
        items:
          exclusiveMaximum: 1
          exclusiveMinimum: 0
          type: number
        minItems: 1
        title: Fractions
        type: array
      validated_folds:
        anyOf:
        - maximum: 5
          minimum: 1
          type: integer
        - type: 'null'
        default: null
        description: 'Of five. null: all for frozen, one for finetune.'
        title: Validated Folds
      tolerance:
        default: 0.01
        description: How much F2 a smaller training set may lose.
        maximum: 1
        minimum: 0
        title: Tolerance
        type: number
      initial_fraction:
        anyOf:
        - exclusiveMaximum: 1
          exclusiveMinimum: 0
          type: number
        - const: auto
          type: string
        default: 0.5
        description: 'Or auto: the smallest that is within the tolerance.'
        title: Initial Fraction
      repeats_last:
        default: true
        description: Within a label combination, draw new eyes before repeats.
        title: Repeats Last
        type: boolean
    title: Sweep
    type: object
  TableStudy:
    additionalProperties: false
    properties:
      folds:
        default: 10
        minimum: 2
        title: Folds
        type: integer
      stop_after:
        default: 200
        description: The epoch after which early stopping watches the training loss.
        minimum: 0
        title: Stop After
        type: integer
      pruning:
        default:
        - 15
        - 165
        description: Degrees.
        items:
          maximum: 180
          minimum: 0
          type: number
        maxItems: 2
        minItems: 2
        title: Pruning
        type: array
      pruned_units:
        default: 500
        minimum: 1
        title: Pruned Units
        type: integer
      epoch_counts:
        default:
        - 5
        - 50
        - 200
        - 1000
        items:
          minimum: 1
          type: integer
        minItems: 1
        title: Epoch Counts
        type: array
      search:
        $ref: '#/$defs/Search'
        default:
          first_population: 200
          population: 10
          parents: 3
          generations: 10
          mutation: 0.2
          inner_folds: 5
          fitness: log_likelihood
          survival: 0.4
          averaged: 8
          most_rows: 5000
          genes:
            batches:
              high: 14
              log: false
              low: 1
            epochs:
              high: 300
              log: true
              low: 20
            hidden_units:
              high: 192
              log: true
              low: 16
            learning_rate:
              high: 0.1
              log: true
              low: 0.001
            optimiser:
            - sgd
            - adam
            - rprop
            - adamax
            scaling:
            - range
            - standard
            - whiten
            - log_whiten
            weight_decay:
              high: 0.1
              log: true
              low: 0.0001
    title: TableStudy
    type: object
  WholeRange:
    additionalProperties: false
    properties:
      low:
        minimum: 1
        title: Low
        type: integer
      high:
        minimum: 1
        title: High
        type: integer
      log:
        title: Log
        type: boolean
    required:
    - low
    - high
    - log
    title: WholeRange
    type: object
additionalProperties: false
description: 'For example, `Settings().changed({"seed": 1, "frozen": {"mirror": False}})`.'
properties:
  images:
    anyOf:
    - minLength: 1
      type: string
    - type: 'null'
    default: null
    description: 'A folder or a zip. null: the VietAI competition on Kaggle.'
    title: Images
  labels:
    anyOf:
    - minLength: 1
      type: string
    - items:
        anyOf:
        - minLength: 1
          type: string
        - $ref: '#/$defs/Sheet'
      minItems: 1
      type: array
    - type: 'null'
    default: null
    description: 'A sheet; a list of sheets or of {sheet, folder, part}; `folders`;
      or `none`. null: the images'' own sheet.'
    title: Labels
  worksheet:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: Needed when a workbook holds several tables.
    title: Worksheet
  image_column:
    anyOf:
    - type: string
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: 'One column, or two for left and right. null: found from the file
      names.'
    title: Image Column
  label_columns:
    anyOf:
    - type: string
    - items:
        type: string
      type: array
    - additionalProperties:
        type: string
      type: object
    - type: 'null'
    default: null
    description: 'Findings: columns, rules such as "DR_ICDR >= 2", or {name: rule}.'
    title: Label Columns
  grade_columns:
    anyOf:
    - type: string
    - items:
        type: string
      type: array
    - additionalProperties:
        anyOf:
        - $ref: '#/$defs/Scale'
        - type: 'null'
      type: object
    - type: 'null'
    default: null
    description: 'Ordered grades: columns, or {column: {order, ungradable, unknown,
      refer_from}}.'
    title: Grade Columns
  class_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: One class for each image. If none of these three is set, the targets
      are looked for.
    title: Class Column
  blank_means_absent:
    anyOf:
    - type: boolean
    - type: string
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: 'true, or some columns: an empty cell means absent. false: unknown.
      null: that, or ask.'
    title: Blank Means Absent
  ungradable_codes:
    anyOf:
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: Values, such as [5], that mean ungradable.
    title: Ungradable Codes
  unknown_codes:
    anyOf:
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: Values, such as [-1], that mean unknown.
    title: Unknown Codes
  patient_labels:
    anyOf:
    - type: string
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: 'Targets that are known only by patient. null: found in sheets that
      name both eyes.'
    title: Patient Labels
  group_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'Patients. null: a column with a name such as patient_id, if there
      is one.'
    title: Group Column
  patient_pattern:
    anyOf:
    - type: string
    - type: 'null'
    default: (?i)^([^/]*\d[^/]*?)[ _-](?:left|right|l|r|os|od)(?![a-z])[^/]*$
    description: 'Patients from file names: the first group of this regular expression.
      The default fits 17_left.jpg.'
    title: Patient Pattern
  eye_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'Left or right. null: found, or read from file names.'
    title: Eye Column
  grader_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: Who graded the row. The majority stands.
    title: Grader Column
  grader_columns:
    anyOf:
    - additionalProperties:
        anyOf:
        - items:
            type: string
          type: array
        - additionalProperties:
            type: string
          type: object
      type: object
    - type: 'null'
    default: null
    description: 'A column for each grader: {target: [columns]}, or {target: {grader:
      column}}. null: found from names such as DR_grader1.'
    title: Grader Columns
  quality_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 1 for a photograph that is good enough. Results are also given by
      it.
    title: Quality Column
  site_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: Clinics. Each is also held out in turn.
    title: Site Column
  split_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: Your own split, as train and test.
    title: Split Column
  subgroup_columns:
    anyOf:
    - type: string
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: Results are also given by these columns, such as sex or age.
    title: Subgroup Columns
  ignore_columns:
    anyOf:
    - type: string
    - items:
        type: string
      type: array
    - type: 'null'
    default: null
    description: Columns that are never used, whatever they look like.
    title: Ignore Columns
  skip_problems:
    default: false
    description: Leave out missing, unreadable and conflicting images instead of stopping.
    title: Skip Problems
    type: boolean
  table:
    anyOf:
    - minLength: 1
      type: string
    - type: 'null'
    default: null
    description: 'An ARFF, CSV, TSV or xlsx table. null: the Debrecen table from UCI.'
    title: Table
  target_column:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'A name, or a position from 1 if there is no header. null: see docs/table-study.md.'
    title: Target Column
  positive_class:
    anyOf:
    - type: string
    - type: integer
    - type: number
    - type: boolean
    - type: 'null'
    default: null
    description: 'null: 1, yes or true; otherwise the rarer class.'
    title: Positive Class
  table_header:
    anyOf:
    - type: boolean
    - type: 'null'
    default: null
    description: 'Whether the first row names the columns. null: found from the cells.'
    title: Table Header
  seed:
    default: 0
    description: Moves every split and draw.
    minimum: 0
    title: Seed
    type: integer
  runs:
    default: 20
    description: How often steps 2 and 3 are repeated, with new draws.
    minimum: 1
    title: Runs
    type: integer
  outdir:
    default: results
    minLength: 1
    title: Outdir
    type: string
  cache_dir:
    default: ~/.cache/deepreap
    minLength: 1
    title: Cache Dir
    type: string
  weights_dir:
    anyOf:
    - minLength: 1
      type: string
    - type: 'null'
    default: null
    description: 'Pretrained weights as DIR/BACKBONE/model.safetensors. null: Hugging
      Face.'
    title: Weights Dir
  gpu:
    default: false
    description: Run the backbone and train on a GPU, in the CUDA environment.
    title: Gpu
    type: boolean
  container:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'The image for `--sdm apptainer`. null: containers/cpu.sif, or gpu.sif
      with `gpu`.'
    title: Container
  splits:
    anyOf:
    - items:
        enum:
        - grouped
        - random
        type: string
      minItems: 1
      type: array
    - type: 'null'
    default: null
    description: '[grouped], [random] or both. null: both for VietAI, grouped for
      other data.'
    title: Splits
  test_fraction:
    default: 0.2
    exclusiveMaximum: 1
    exclusiveMinimum: 0
    title: Test Fraction
    type: number
  cross_validation_folds:
    default: 0
    description: Above 0, also cross-validate over all labelled images.
    minimum: 0
    title: Cross Validation Folds
    type: integer
  preparation:
    $ref: '#/$defs/Preparation'
    default:
      size: 224
      crop: true
      light_ground: true
  learner:
    default: frozen
    description: Or finetune.
    enum:
    - frozen
    - finetune
    title: Learner
    type: string
  frozen:
    $ref: '#/$defs/Frozen'
    default:
      backbone: dinov2_small
      mirror: true
      sixteen_bits: true
      gamma: 0.5
      penalty: 0.2
  patch_head:
    $ref: '#/$defs/PatchHeadSettings'
    default:
      size: 448
      units: 32
      steps: 400
    description: What the frozen learner adds for the model that is saved.
  finetune:
    $ref: '#/$defs/Finetune'
    default:
      backbone: inception_v3
      pretrained: true
      dense_units: 512
      epochs: 8
      batch_size: 20
      learning_rate: 0.0002
      cosine_decay: true
      batch_norm_momentum: 0.9
      zoom: 0.1
      shift: 0.1
      validation_fraction: 0.1
  comparison:
    $ref: '#/$defs/Comparison'
    default:
      backbones: []
      learning_rates: []
    description: 'Of networks for the finetune learner: each at each learning rate.'
  decisions:
    $ref: '#/$defs/DecisionSettings'
    default:
      calibrate: true
      operating_point: balanced
      threshold: null
      sensitivity: null
  sweep:
    $ref: '#/$defs/Sweep'
    default:
      fractions:
      - 0.2
      - 0.3
      - 0.4
      - 0.5
      - 0.6
      validated_folds: null
      tolerance: 0.01
      initial_fraction: 0.5
      repeats_last: true
    description: Step 1.
  spreading:
    $ref: '#/$defs/Spreading'
    default:
      gamma:
      - 2.0
      - 5.0
      - 10.0
      - 20.0
      - 40.0
      alpha: 0.2
      dropped:
      - 0.1
      - 0.2
      - 0.3
      - 0.4
      - 0.5
      - 0.6
      - 0.7
      - 0.8
      false_share: 0.01
      unflattered: true
      least_cases: 5
    description: Step 2.
  additions:
    $ref: '#/$defs/Additions'
    default:
      quotas:
      - 50
      - 25
      - 25
      spread: 20
      categories: null
    description: Step 3. The counts are for 2,748 training images, and scale with
      yours.
  selection:
    $ref: '#/$defs/Selection'
    default:
      sizes:
      - 350
      - 550
      - 700
      - 1000
  labelling:
    $ref: '#/$defs/Labelling'
    default:
      folder: null
      listed: 1000
      batch_size: 100
      graded_twice: 0.1
  heat_maps:
    default: 6
    description: How many test images each of Figures 4 and 5 shows.
    minimum: 1
    title: Heat Maps
    type: integer
  report:
    $ref: '#/$defs/Report'
    default:
      least_cases: 10
      interval_width: 0.2
      names: {}
  demo_eyes:
    default: 240
    description: 'For `images: builtin:demo`.'
    minimum: 1
    title: Demo Eyes
    type: integer
  table_study:
    $ref: '#/$defs/TableStudy'
    default:
      folds: 10
      stop_after: 200
      pruning:
      - 15.0
      - 165.0
      pruned_units: 500
      epoch_counts:
      - 5
      - 50
      - 200
      - 1000
      search:
        averaged: 8
        first_population: 200
        fitness: log_likelihood
        generations: 10
        genes:
          batches:
            high: 14
            log: false
            low: 1
          epochs:
            high: 300
            log: true
            low: 20
          hidden_units:
            high: 192
            log: true
            low: 16
          learning_rate:
            high: 0.1
            log: true
            low: 0.001
          optimiser:
          - sgd
          - adam
          - rprop
          - adamax
          scaling:
          - range
          - standard
          - whiten
          - log_whiten
          weight_decay:
            high: 0.1
            log: true
            low: 0.0001
        inner_folds: 5
        most_rows: 5000
        mutation: 0.2
        parents: 3
        population: 10
        survival: 0.4
title: Settings
type: object
