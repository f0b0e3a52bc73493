# Figures as the two papers print them.
deep_reap:
  source: >-
    S. Roychowdhury, Deep-ReAP: Deep Representations And Partial label learning for
    Multi-pathology Classification
  enough_fraction: 0.5
  under_fit: [glaucoma, macular edema, retinal vascular occlusion]
  combinations: 36
  # Images, precision, recall, F1, F2. The refined overall F2 is printed as 0.8007, though the
  # precision and recall beside it give 0.7907.
  table1:
    initial:
      overall: [1374, 0.5399, 0.7887, 0.641, 0.7222]
      opacity: [631, 0.6495, 0.9205, 0.7616, 0.8496]
      diabetic retinopathy: [283, 0.5963, 0.7471, 0.6633, 0.7112]
      glaucoma: [244, 0.3973, 0.8018, 0.5313, 0.6662]
      macular edema: [215, 0.4678, 0.7407, 0.5735, 0.6633]
      macular degeneration: [225, 0.3913, 0.9153, 0.5482, 0.7219]
      retinal vascular occlusion: [182, 0.4468, 0.2593, 0.3281, 0.283]
      normal: [218, 0.8864, 0.78, 0.8298, 0.80]
    refined:
      overall: [1494, 0.567, 0.8773, 0.6888, 0.8007]
      opacity: [646, 0.6245, 0.9801, 0.7629, 0.8799]
      diabetic retinopathy: [285, 0.5426, 0.8046, 0.6481, 0.7338]
      glaucoma: [300, 0.5, 0.8288, 0.6237, 0.7325]
      macular edema: [231, 0.4185, 0.8796, 0.5672, 0.7208]
      macular degeneration: [229, 0.5389, 0.822, 0.651, 0.7439]
      retinal vascular occlusion: [211, 0.3293, 0.679, 0.4435, 0.5601]
      normal: [222, 0.7681, 0.94, 0.8393, 0.9069]
debrecen:
  source: >-
    A. Abraham, Analysis of Genetic Algorithms and Distinctiveness in Back Propagation Neural
    Network on Diabetic Retinopathy classification
  genes: {hidden_units: 467, epochs: 375, batches: 3, learning_rate: 0.00158, optimiser: adam}
  accuracy: {genetic: 0.748, deeper_network: 0.7359, gradient_boosting: 0.8113, naive_bayes: 0.6345}
  # True positives, false negatives, false positives, true negatives.
  confusion: {genetic_5_epochs: [27, 22, 23, 24], genetic: [39, 3, 6, 43]}
  pruned_share: 0.10
  epochs_saved: 0.60
