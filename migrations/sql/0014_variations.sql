ALTER TABLE `trial_sets` ADD `variation` text;--> statement-breakpoint
ALTER TABLE `trial_sets` ADD `variation_id` text;--> statement-breakpoint
CREATE INDEX `trial_sets_by_variation` ON `trial_sets` (`account_id`,`variation_id`) WHERE variation_id is not null;