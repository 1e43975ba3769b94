CREATE TABLE `labels` (
	`run_id` text PRIMARY KEY NOT NULL,
	`label` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `readings` (
	`run_id` text NOT NULL,
	`model` text NOT NULL,
	`reading` text NOT NULL,
	PRIMARY KEY(`run_id`, `model`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `runs` ADD `cause_owner` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `cause_confidence` real;--> statement-breakpoint
ALTER TABLE `runs` ADD `decided_by` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `readings_summary` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `review_revision` integer;