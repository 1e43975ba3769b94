ALTER TABLE `runs` ADD `stress` text;--> statement-breakpoint
ALTER TABLE `trial_sets` ADD `stress` text;