CREATE TABLE `judged_rules` (
	`run_id` text PRIMARY KEY NOT NULL,
	`results` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `datasets` ADD `name` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `rules` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `unchecked_rules` text;--> statement-breakpoint
ALTER TABLE `trial_sets` ADD `rules` text;