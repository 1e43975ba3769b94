CREATE TABLE `run_terms` (
	`run_id` text NOT NULL,
	`kind` text NOT NULL,
	`value` text NOT NULL,
	`account_id` text NOT NULL,
	`started_at` text NOT NULL,
	PRIMARY KEY(`run_id`, `kind`, `value`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `run_terms_by_value` ON `run_terms` (`account_id`,`kind`,`value`,`started_at`,`run_id`);--> statement-breakpoint
CREATE TABLE `run_texts` (
	`run_id` text NOT NULL,
	`position` integer NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`run_id`, `position`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `runs` ADD `summary` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `tools` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `text_bytes` integer;--> statement-breakpoint
CREATE INDEX `runs_by_task` ON `runs` (`account_id`,`task_id`,`started_at`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_dataset` ON `runs` (`account_id`,`dataset`,`started_at`,`id`) WHERE dataset is not null;--> statement-breakpoint
CREATE INDEX `runs_by_owner` ON `runs` (`account_id`,(case when verdict is not 'failed' then null when cause_confidence >= 0.5 then cause_owner else 'unclear' end),`started_at`,`id`) WHERE (case when verdict is not 'failed' then null when cause_confidence >= 0.5 then cause_owner else 'unclear' end) is not null;--> statement-breakpoint
CREATE INDEX `runs_not_indexed` ON `runs` (`account_id`) WHERE sealed_sha256 is not null and text_bytes is null;