# What each setting of config.yaml may be. A key that config.yaml lacks is an error.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  path: &path {type: [string, "null"], minLength: 1}
  column: &column {type: [string, integer, "null"]}
  columns: &columns {type: [string, integer, array, "null"], items: {type: [string, integer]}}
  flag: &flag {type: boolean}
  count: &count {type: integer, minimum: 1}
  natural: &natural {type: integer, minimum: 0}
  positive: &positive {type: number, exclusiveMinimum: 0}
  share: &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  shares: &shares {type: array, items: *share, minItems: 1, uniqueItems: true}
  chance: &chance {type: number, minimum: 0, maximum: 1}
  network: &network {enum: [inception_v3, resnet50, resnet50_v2]}
  whole_gene: &whole_gene
    type: [array, object]
    items: *count
    minItems: 1
    properties: {low: *count, high: *count, log: *flag}
  real_gene: &real_gene
    type: [array, object]
    items: {type: number, minimum: 0}
    minItems: 1
    properties: {low: *positive, high: *positive, log: *flag}
type: object
properties:
  images: *path
  labels: *path
  image_column: *columns
  label_columns: {<<: *columns, type: [string, integer, array, object, "null"]}
  group_column: *column
  patient_pattern: {type: [string, "null"]}
  site_column: *column
  split_column: *column
  subgroup_columns: *columns
  worksheet: *column
  skip_problems: *flag
  table: *path
  target_column: *column
  positive_class: {type: [string, number, boolean, "null"]}
  table_header: {type: [boolean, "null"]}
  seed: *natural
  runs: *count
  outdir: {type: string, minLength: 1, pattern: "^[^{}]*$"}
  cache_dir: {type: string, minLength: 1}
  weights_dir: *path
  gpu: *flag
  container: *path
  splits: {type: [array, "null"], items: {enum: [grouped, random]}, minItems: 1, uniqueItems: true}
  test_fraction: *share
  cross_validation_folds: {<<: *natural, not: {const: 1}}
  preparation:
    type: object
    properties: {size: {type: integer, minimum: 84, maximum: 1036, multipleOf: 14}, crop: *flag}
  learner: {enum: [frozen, finetune]}
  frozen:
    type: object
    properties:
      backbone: {enum: [dinov2_small, dinov2_base, inception_v3]}
      mirror: *flag
      gamma: *positive
      penalty: {type: number, minimum: 0.001}
  finetune:
    type: object
    properties:
      backbone: *network
      pretrained: *flag
      dense_units: *count
      epochs: *count
      batch_size: {type: integer, minimum: 2}
      learning_rate: *positive
      cosine_decay: *flag
      batch_norm_momentum: *share
      zoom: {type: number, minimum: 0, maximum: 0.5}
      shift: {type: number, minimum: 0, maximum: 0.5}
      validation_fraction: *share
  comparison:
    type: object
    properties:
      backbones: {type: array, items: *network}
      learning_rates: {type: array, items: *positive}
  decisions:
    type: object
    properties:
      calibrate: *flag
      threshold: {<<: *share, type: [number, "null"]}
      sensitivity: {type: [number, "null"], exclusiveMinimum: 0, maximum: 1}
  sweep:
    type: object
    properties:
      fractions: *shares
      validated_folds: {type: [integer, "null"], minimum: 1, maximum: 5}
      tolerance: *chance
      repeats_last: *flag
      initial_fraction: {anyOf: [*share, {const: auto}]}
  spreading:
    type: object
    properties:
      gamma: {type: [number, array], exclusiveMinimum: 0, items: *positive, minItems: 1}
      alpha: *share
      dropped: *shares
      false_share: *chance
      unflattered: *flag
      least_cases: *count
  additions:
    type: object
    properties:
      quotas: {type: array, items: *natural, minItems: 1}
      spread: *natural
      categories: {type: [array, "null"], items: {type: string}, uniqueItems: true}
  selection:
    type: object
    properties: {sizes: {type: array, items: {type: integer, minimum: 10}, uniqueItems: true}}
  labelling:
    type: object
    properties: {folder: *path, listed: *count, batch_size: *count}
  heat_maps: *count
  report:
    type: object
    properties: {least_cases: *count, interval_width: *share}
  demo_eyes: *count
  table_study:
    type: object
    properties:
      folds: {type: integer, minimum: 2}
      stop_after: *natural
      pruning: {type: array, items: {type: number, minimum: 0, maximum: 180}, minItems: 2, maxItems: 2}
      pruned_units: *count
      epoch_counts: {type: array, items: *count, minItems: 1, uniqueItems: true}
      search:
        type: object
        properties:
          first_population: *count
          population: *count
          parents: *count
          generations: *count
          mutation: *chance
          inner_folds: {type: integer, minimum: 2}
          fitness: {enum: [accuracy, log_likelihood]}
          survival: *chance
          averaged: *count
          most_rows: {type: integer, minimum: 100}
          genes:
            type: object
            properties:
              hidden_units: *whole_gene
              epochs: *whole_gene
              batches: *whole_gene
              learning_rate: *real_gene
              optimiser: {type: array, items: {enum: [sgd, adam, rprop, adamax]}, minItems: 1}
              scaling: {type: array, items: {enum: [range, standard, whiten, log_whiten]}, minItems: 1}
              weight_decay: *real_gene
